# Records every write that the add-on attempts, but for its lease, so that what it changes can be counted from outside.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: None
    resources:
      - {group: coordination.k8s.io}
  - level: Metadata
    verbs: [create, update, patch, delete]
    users:
      - system:serviceaccount:harvester-system:harvester-vgpu-agent
      - system:serviceaccount:harvester-system:harvester-vgpu-manager
