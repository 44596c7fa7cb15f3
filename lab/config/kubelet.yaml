apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: "@IP@"
tlsCertFile: "@PKI@/node-@NAME@.crt"
tlsPrivateKeyFile: "@PKI@/node-@NAME@.key"
authentication:
  x509: {clientCAFile: "@PKI@/ca.crt"}
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
nodeStatusUpdateFrequency: "@STATUS_PERIOD@"
# The kubelet's default, which the line above would replace: a status that has not changed is rarely posted.
nodeStatusReportFrequency: 5m
featureGates:
  KubeletInUserNamespace: @USER_NAMESPACE@

# The rest keeps the kubelet away from the machine that the lab runs on.
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
failCgroupV1: false
oomScoreAdj: 0
protectKernelDefaults: true
makeIPTablesUtilChains: false
hairpinMode: none
resolvConf: ""
volumePluginDir: /var/lib/kubelet/volumeplugins
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 10Mi}
