image:
  # v1.5.0, v1.7.1 or v1.8.1, which decides how it behaves. Empty for the one that the lab was started with.
  tag: ""
affinity: {}
nodeSelector: {}
tolerations: []
