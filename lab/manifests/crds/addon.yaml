# Used where Harvester's own schema is not at hand.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: addons.harvesterhci.io
spec:
  group: harvesterhci.io
  scope: Namespaced
  names: {kind: Addon, singular: addon, plural: addons}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [repo, chart, version, enabled, valuesContent]
              properties:
                repo: {type: string}
                chart: {type: string}
                version: {type: string}
                enabled: {type: boolean}
                valuesContent: {type: string}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
