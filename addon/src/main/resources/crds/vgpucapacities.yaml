apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vgpucapacities.vgpu.harvesterhci.io
spec:
  group: vgpu.harvesterhci.io
  scope: Cluster
  names: {kind: VGPUCapacity, singular: vgpucapacity, plural: vgpucapacities}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Type, type: string, jsonPath: .status.type}
        - {name: Total, type: integer, jsonPath: .status.vgpus.total}
        - {name: Used, type: integer, jsonPath: .status.vgpus.used}
        - {name: Free, type: integer, jsonPath: .status.vgpus.free}
        - {name: Creatable, type: integer, jsonPath: .status.vgpus.creatable}
        - {name: Waiting, type: integer, jsonPath: .status.vgpus.waiting}
        - {name: Resource, type: string, priority: 1, jsonPath: .status.resourceName}
        - {name: On demand, type: string, priority: 1, jsonPath: .status.pools}
      schema:
        openAPIV3Schema:
          description: What the cluster has of one vGPU type, and who wants it. Only the manager writes it.
          type: object
          properties:
            status:
              type: object
              properties:
                type: {type: string}
                resourceName: {type: string, description: The deviceName by which a VM asks for this type.}
                vgpus: &counts
                  type: object
                  properties:
                    total: {type: integer}
                    used: {type: integer}
                    free: {type: integer, description: Those that a new VM could get now.}
                    creatable: {type: integer, description: "How many more fit, if nothing else is added."}
                    waiting: {type: integer, description: Those that VMs ask for and have not got.}
                pools:
                  description: Those that make this type on demand.
                  type: array
                  items: {type: string}
                nodes:
                  type: array
                  items:
                    type: object
                    properties:
                      node: {type: string}
                      vgpus: *counts
                holders:
                  description: The first 200.
                  type: array
                  items: {type: string}
                waiting:
                  description: The first 200 VMs, in the order in which they are served.
                  type: array
                  items:
                    type: object
                    properties:
                      namespace: {type: string}
                      name: {type: string}
                      count: {type: integer}
                      node: {type: string, description: Where its vGPUs are due.}
                      message: {type: string}
                      reason: {type: string, description: "A code for the cause, such as NodeCordoned."}
                      nextStep: {type: string}
                onDemand: {type: integer, description: How many more the pools would make for VMs.}
