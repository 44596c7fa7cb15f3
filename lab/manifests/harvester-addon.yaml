# One of the add-ons that come with Harvester, switched on.
apiVersion: harvesterhci.io/v1beta1
kind: Addon
metadata:
  name: "@NAME@"
  namespace: harvester-system
spec:
  enabled: true
  repo: "@REPO@"
  chart: "@CHART@"
  version: 0.1.0
  valuesContent: "@VALUES@"
