# Harvester's kind, with no controller behind it. It accepts any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: vlanconfigs.network.harvesterhci.io
spec:
  group: network.harvesterhci.io
  scope: Cluster
  names: {kind: VlanConfig, singular: vlanconfig, plural: vlanconfigs}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
