# Longhorn's kind, with no controller behind it. It accepts any field.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nodes.longhorn.io
spec:
  group: longhorn.io
  scope: Namespaced
  names: {kind: Node, singular: node, plural: nodes}
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
