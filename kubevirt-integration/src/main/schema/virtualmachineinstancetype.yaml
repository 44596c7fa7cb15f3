apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualmachineinstancetypes.instancetype.kubevirt.io
spec:
  group: instancetype.kubevirt.io
  scope: Namespaced
  names: {kind: VirtualMachineInstancetype, singular: virtualmachineinstancetype, plural: virtualmachineinstancetypes}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            # Untyped, so that it is read in the same way as its copy in a ControllerRevision.
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
