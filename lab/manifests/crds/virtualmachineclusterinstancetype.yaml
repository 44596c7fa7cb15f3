# Used where KubeVirt's own schema is not at hand. It accepts any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualmachineclusterinstancetypes.instancetype.kubevirt.io
spec:
  group: instancetype.kubevirt.io
  scope: Cluster
  names: {kind: VirtualMachineClusterInstancetype, singular: virtualmachineclusterinstancetype, plural: virtualmachineclusterinstancetypes}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
