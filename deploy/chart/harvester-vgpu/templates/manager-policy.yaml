{{- if include "vgpu.isOn" (list . "policies") }}
# RBAC grants whole objects, and each of these would otherwise give the manager a node or the cluster.
{{ include "vgpu.policy" (list . "manager-edits") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [UPDATE, DELETE]}
      - {apiGroups: [kubevirt.io], apiVersions: ["*"], resources: [virtualmachineinstances], operations: [DELETE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [daemonsets], operations: [UPDATE]}
      - apiGroups: [admissionregistration.k8s.io]
        apiVersions: [v1]
        resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
        operations: [UPDATE]
      - {apiGroups: [devices.harvesterhci.io], apiVersions: [v1beta1], resources: [pcideviceclaims], operations: [CREATE, UPDATE]}
  {{- include "vgpu.matchUser" (list . "manager") | nindent 2 }}
  validations:
    - expression: >-
        request.resource.resource != 'pods' || request.operation != 'DELETE'
        || (dyn(oldObject).metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'VirtualMachineInstance')
          && dyn(oldObject).?status.?phase.orValue('') == 'Pending'
          && dyn(oldObject).status.?containerStatuses.orValue([]).exists(c,
            c.?state.?waiting.?reason.orValue('') == 'CreateContainerError' && c.state.waiting.?message.orValue('').matches('/dev/(vfio|bus/usb)/')))
        || (request.namespace == {{ toString .Values.driver.namespace | toJson }}
          && oldObject.metadata.name.startsWith({{ include "vgpu.driverPodPrefix" . | toJson }})
          && dyn(oldObject).spec.containers.exists(c, c.name == {{ toString .Values.driver.container | toJson }})
          && dyn(oldObject).metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'DaemonSet'))
      reason: Forbidden
      message: The manager may delete only a launcher pod that cannot start for want of its vGPU, or a driver pod that a DaemonSet replaces.
    - expression: >-
        request.resource.resource != 'pods' || request.operation != 'UPDATE'
        || (['labels', 'finalizers', 'ownerReferences'].all(k, dyn(object).metadata[?k] == dyn(oldObject).metadata[?k])
          && [object, oldObject].all(pod, dyn(pod).metadata.?annotations.orValue({}).all(k,
            k in ['vgpu.harvesterhci.io/share-gpu', 'vgpu.harvesterhci.io/near-rdma']
            || object.metadata.?annotations[?k] == oldObject.metadata.?annotations[?k]))
          && [object, oldObject].all(pod, dyn(pod).spec.all(k,
            k in ['schedulingGates', 'affinity'] || dyn(object).spec[?k] == dyn(oldObject).spec[?k]))
          && (dyn(object).spec == dyn(oldObject).spec
            || (dyn(oldObject).spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'vgpu.harvesterhci.io/making-vgpu')
              && dyn(object).spec.?schedulingGates.orValue([]).map(gate, gate.name)
                == dyn(oldObject).spec.schedulingGates.map(gate, gate.name).filter(name, name != 'vgpu.harvesterhci.io/making-vgpu'))))
      reason: Forbidden
      message: The manager may only set its own annotations on a pod, and take its own scheduling gate off.
    - expression: >-
        request.resource.resource != 'virtualmachineinstances'
        || ['gpus', 'hostDevices'].exists(list, dyn(oldObject).spec.domain.?devices[?list].orValue([]).exists(device,
          device.?deviceName.orValue('').matches('^nvidia[.]com/.+-reclaimed$')))
      reason: Forbidden
      message: The manager may stop only a VM that has a reclaimed vGPU.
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
            && !has(hook.clientConfig.url)
            && {{ include "vgpu.sameBut" (list "hook.clientConfig.service" "old.clientConfig.service" "path") }})))
      reason: Forbidden
      message: The manager may change only the caBundle and the path of its webhooks.
    - expression: >-
        request.resource.resource != 'pcideviceclaims' || has(object.metadata.deletionTimestamp)
        || object.metadata.?annotations[?'pcidevices.harvesterhci.io/skip-vfio-binding'].hasValue()
        {{- if include "vgpu.passthrough" . }}
        || (oldObject == null
          ? object.metadata.?annotations[?'vgpu.harvesterhci.io/claimed-with'].hasValue()
          : !oldObject.metadata.?annotations[?'pcidevices.harvesterhci.io/skip-vfio-binding'].hasValue()
            && dyn(object).?spec.orValue({}) == dyn(oldObject).?spec.orValue({}))
        {{- end }}
      reason: Forbidden
      message: The manager may not claim a device for passthrough{{ if include "vgpu.passthrough" . }}, unless it names the device whose IOMMU group needs it{{ end }}.
{{- end }}
