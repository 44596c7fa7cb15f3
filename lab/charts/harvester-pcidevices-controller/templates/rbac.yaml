apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Chart.Name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Chart.Name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Chart.Name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Chart.Name }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Chart.Name }}
rules:
  - apiGroups: [devices.harvesterhci.io]
    resources: ["*"]
    verbs: ["*"]
  - apiGroups: ["", kubevirt.io]
    resources: [nodes, kubevirts, virtualmachines, virtualmachineinstances]
    verbs: [get, list, watch, update]
  - apiGroups: [network.harvesterhci.io]
    resources: [vlanconfigs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, pods/exec]
    verbs: [get, list, watch, create]
  - apiGroups: [apiextensions.k8s.io, admissionregistration.k8s.io]
    resources: [customresourcedefinitions, mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [get, list, watch, create, update]
