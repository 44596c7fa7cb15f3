apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kubevirts.kubevirt.io
spec:
  group: kubevirt.io
  scope: Namespaced
  names: {kind: KubeVirt, singular: kubevirt, plural: kubevirts}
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
                configuration:
                  type: object
                  properties:
                    # Untyped, so that other people's entries are written back exactly as they were read.
                    permittedHostDevices: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    # Untyped, since its lists have had two spellings.
                    mediatedDevicesConfiguration: {type: object, x-kubernetes-preserve-unknown-fields: true}
                    developerConfiguration:
                      type: object
                      properties:
                        featureGates: {type: array, items: {type: string}}
            status:
              type: object
              properties:
                observedKubeVirtVersion: {type: string}
