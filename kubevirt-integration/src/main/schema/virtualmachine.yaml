apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualmachines.kubevirt.io
spec:
  group: kubevirt.io
  scope: Namespaced
  names: {kind: VirtualMachine, singular: virtualmachine, plural: virtualmachines}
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
                runStrategy: {type: string}
                running: {type: boolean}
                instancetype:
                  type: object
                  properties:
                    name: {type: string}
                    kind: {type: string}
                    revisionName: {type: string}
                template:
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
                printableStatus: {type: string}
                instancetypeRef:
                  type: object
                  properties:
                    controllerRevisionRef:
                      type: object
                      properties:
                        name: {type: string}
                stateChangeRequests:
                  type: array
                  items:
                    type: object
                    properties:
                      action: {type: string}
