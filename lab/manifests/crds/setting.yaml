# Harvester's kind, with no controller behind it. It accepts any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: settings.harvesterhci.io
spec:
  group: harvesterhci.io
  scope: Cluster
  names: {kind: Setting, singular: setting, plural: settings}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
