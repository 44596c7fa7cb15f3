{{- if include "vgpu.isOn" (list . "policies") }}
# RBAC grants whole objects, and each of these would otherwise give the manager a node or the cluster.
{{ include "vgpu.policy" (list . "manager-edits") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [UPDATE]}
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: [v1]
        resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
        operations: [UPDATE]
      - {apiGroups: [devices.harvesterhci.io], apiVersions: [v1beta1], resources: [pcideviceclaims], operations: [CREATE, UPDATE]}
  {{- include "vgpu.matchUser" (list . "manager") | nindent 2 }}
  validations:
    - expression: >-
        request.resource.resource != 'pods'
        || (['labels', 'annotations', 'finalizers', 'ownerReferences'].all(k, dyn(object).metadata[?k] == dyn(oldObject).metadata[?k])
          && {{ include "vgpu.sameBut" (list "dyn(object).spec" "dyn(oldObject).spec" "schedulingGates") }}
          && dyn(object).spec.?schedulingGates.orValue([]).map(gate, gate.name)
            == dyn(oldObject).spec.?schedulingGates.orValue([]).map(gate, gate.name).filter(name, name != 'vgpu.harvesterhci.io/making-vgpu'))
      reason: Forbidden
      message: The manager may only take its own scheduling gate off a pod.
    - expression: >-
        request.resource.resource != 'daemonsets'
        || (['labels', 'finalizers', 'ownerReferences'].all(k, dyn(object).metadata[?k] == dyn(oldObject).metadata[?k])
          && {{ include "vgpu.sameBut" (list "dyn(object).spec" "dyn(oldObject).spec" "template") }}
          && {{ include "vgpu.sameBut" (list "dyn(object).spec.template" "dyn(oldObject).spec.template" "spec") }}
          && {{ include "vgpu.sameBut" (list "dyn(object).spec.template.spec" "dyn(oldObject).spec.template.spec" "affinity") }})
      reason: Forbidden
      message: The manager may change only the affinity of a DaemonSet.
    - expression: >-
        request.resource.group != 'admissionregistration.k8s.io'
        || (dyn(object).webhooks.map(hook, hook.name) == dyn(oldObject).webhooks.map(hook, hook.name)
          && dyn(object).webhooks.all(hook, dyn(oldObject).webhooks.exists(old,
            {{ include "vgpu.sameBut" (list "hook" "old" "clientConfig") }}
            && {{ include "vgpu.sameBut" (list "hook.clientConfig" "old.clientConfig" "caBundle") }})))
      reason: Forbidden
      message: The manager may change only the caBundle of its webhooks.
    - expression: >-
        request.resource.resource != 'pcideviceclaims' || has(object.metadata.deletionTimestamp)
        || object.metadata.?annotations[?'pcidevices.harvesterhci.io/skip-vfio-binding'].hasValue()
      reason: Forbidden
      message: The manager may not claim a device for passthrough.
{{- end }}
