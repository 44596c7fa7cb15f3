# The kinds of stock that the real data lacks, with the fields that they have from 1.5.0 to 1.8.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: usbdevices.devices.harvesterhci.io
spec:
  group: devices.harvesterhci.io
  scope: Cluster
  names: {kind: USBDevice, singular: usbdevice, plural: usbdevices}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status:
              type: object
              properties:
                vendorID: {type: string, nullable: true}
                productID: {type: string, nullable: true}
                nodeName: {type: string, nullable: true}
                resourceName: {type: string, nullable: true}
                devicePath: {type: string, nullable: true}
                description: {type: string, nullable: true}
                pciAddress: {type: string, nullable: true}
                enabled: {type: boolean}
                status: {type: string, nullable: true}
                message: {type: string, nullable: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: usbdeviceclaims.devices.harvesterhci.io
spec:
  group: devices.harvesterhci.io
  scope: Cluster
  names: {kind: USBDeviceClaim, singular: usbdeviceclaim, plural: usbdeviceclaims}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                userName: {type: string, nullable: true}
            status:
              type: object
              properties:
                nodeName: {type: string, nullable: true}
                pciAddress: {type: string, nullable: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sriovnetworkdevices.devices.harvesterhci.io
spec:
  group: devices.harvesterhci.io
  scope: Cluster
  names: {kind: SRIOVNetworkDevice, singular: sriovnetworkdevice, plural: sriovnetworkdevices}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                address: {type: string, nullable: true}
                nodeName: {type: string, nullable: true}
                numVFs: {type: integer}
            status:
              type: object
              properties:
                vfAddresses: {type: array, nullable: true, items: {type: string, nullable: true}}
                vfPCIDevices: {type: array, nullable: true, items: {type: string, nullable: true}}
                status: {type: string, nullable: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodes.devices.harvesterhci.io
spec:
  group: devices.harvesterhci.io
  scope: Cluster
  names: {kind: Node, singular: node, plural: nodes}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
