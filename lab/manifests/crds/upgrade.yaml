# Harvester's kind, with no controller behind it. It accepts any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: upgrades.harvesterhci.io
spec:
  group: harvesterhci.io
  scope: Namespaced
  names: {kind: Upgrade, singular: upgrade, plural: upgrades}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
