apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualmachineinstances.kubevirt.io
spec:
  group: kubevirt.io
  scope: Namespaced
  names: {kind: VirtualMachineInstance, singular: virtualmachineinstance, plural: virtualmachineinstances}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                domain:
                  type: object
                  properties:
                    devices:
                      type: object
                      properties:
                        gpus:
                          type: array
                          items:
                            type: object
                            properties:
                              deviceName: {type: string}
                        hostDevices:
                          type: array
                          items:
                            type: object
                            properties:
                              deviceName: {type: string}
            status:
              type: object
              properties:
                phase: {type: string}
                nodeName: {type: string}
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      message: {type: string}
