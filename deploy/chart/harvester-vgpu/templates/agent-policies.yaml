{{- if include "vgpu.isOn" (list . "policies") }}
{{- $agent := list . "agent" -}}
{{ include "vgpu.policy" (list . "agent-objects") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources: [sriovgpudevices, sriovgpudevices/status, vgpudevices, vgpudevices/status, migconfigurations, migconfigurations/status]
        operations: [CREATE, UPDATE, DELETE]
      - apiGroups: [vgpu.harvesterhci.io]
        apiVersions: [v1alpha1]
        resources: [vgpunodes, vgpunodes/status]
        operations: [CREATE, UPDATE, DELETE]
  {{- include "vgpu.matchUser" $agent | nindent 2 }}
  variables:
    - {{ include "vgpu.tokenNode" . | indent 6 | trim }}
    - name: subject
      expression: "oldObject == null ? object : oldObject"
    - name: name
      expression: string(variables.subject.metadata.name)
    # A name cannot be edited, so it decides. One for a very long node name is cut short.
    - name: namedAfterNode
      expression: >-
        size(variables.node) > 239
        ? variables.name.startsWith(variables.node.substring(0, 200)) && dyn(variables.subject).?spec.?nodeName == optional.of(variables.node)
        : variables.name.startsWith(variables.node + '-')
          && variables.name.substring(size(variables.node)).matches('^-[0-9a-f]{9,13}(-[0-9]{2})?$')
    # The agent tells an object that claims its node, but is named after no device, what is wrong with it.
    - name: tellsAStray
      expression: >-
        request.?subResource.orValue('') == 'status' && !variables.name.matches('-[0-9a-f]{9,13}(-[0-9]{2})?$')
        && (variables.subject.metadata.?labels.?nodename == optional.of(variables.node)
          || dyn(variables.subject).?spec.?nodeName == optional.of(variables.node))
  validations:
    - expression: variables.node != ''
      reason: Forbidden
      message: This token is bound to no node. An agent must use the token of its own pod.
    - expression: >-
        request.resource.resource == 'vgpunodes' ? variables.name == variables.node : variables.namedAfterNode || variables.tellsAStray
      reason: Forbidden
      messageExpression: "'The agent of ' + variables.node + ' may change only the objects of that node.'"
    - expression: >-
        object == null || size(variables.node) > 63
        || object.metadata.?labels.?nodename.orValue(variables.node) == variables.node
        || (oldObject != null && object.metadata.?labels.?nodename == oldObject.metadata.?labels.?nodename)
      reason: Forbidden
      messageExpression: "'The agent of ' + variables.node + ' may not label an object for another node.'"
{{- if include "vgpu.passthrough" . }}
---
{{ include "vgpu.policy" (list . "agent-devices") }}
  matchConstraints:
    resourceRules:
      - apiGroups: [devices.harvesterhci.io]
        apiVersions: [v1beta1]
        resources:
          {{- range list "pcidevices" "pcideviceclaims" "usbdevices" "usbdeviceclaims" "sriovnetworkdevices" }}
          - {{ . }}
          - {{ . }}/status
          {{- end }}
        operations: [CREATE, UPDATE, DELETE]
  {{- include "vgpu.matchUser" $agent | nindent 2 }}
  variables:
    - {{ include "vgpu.tokenNode" . | indent 6 | trim }}
    - name: subject
      expression: "dyn(oldObject == null ? object : oldObject)"
    - name: name
      expression: string(variables.subject.metadata.name)
    - name: ending
      expression: "variables.name.startsWith(variables.node + '-') ? variables.name.substring(size(variables.node)) : ''"
    - name: specNamesNode
      expression: variables.subject.?spec.?nodeName.orValue('') == variables.node
    # One node's name may begin with another's. The form of the ending tells them apart, but an interface's name has none.
    - name: isOfNode
      expression: >-
        size(variables.node) > 236 ? variables.name.startsWith(variables.node.substring(0, 200))
        : request.resource.resource.startsWith('pci') ? variables.ending.matches('^-[0-9a-f]{9,13}$')
        : request.resource.resource.startsWith('usb') ? variables.ending.matches('^-[0-9a-f]{4}-[0-9a-f]{4}-[0-9]{6}$')
        : variables.ending != '' && (variables.specNamesNode
          || (oldObject != null && variables.subject.metadata.?labels.?nodename.orValue('') == variables.node))
    # pcidevices serves a claim of any name.
    - name: isOddlyNamedClaim
      expression: >-
        request.resource.resource == 'pcideviceclaims'
        && variables.specNamesNode && !variables.name.matches('-[0-9a-f]{9,13}$')
  validations:
    - expression: variables.node != ''
      reason: Forbidden
      message: This token is bound to no node. An agent must use the token of its own pod.
    - expression: variables.isOfNode || variables.isOddlyNamedClaim
      reason: Forbidden
      messageExpression: "'The agent of ' + variables.node + ' may change only the objects of that node.'"
    - expression: >-
        object == null || size(variables.node) > 63
        || object.metadata.?labels.?nodename.orValue(variables.node) == variables.node
        || (oldObject != null && object.metadata.?labels.?nodename == oldObject.metadata.?labels.?nodename)
      reason: Forbidden
      messageExpression: "'The agent of ' + variables.node + ' may not label an object for another node.'"
    - expression: >-
        !request.resource.resource.endsWith('claims')
        || (request.operation == 'UPDATE' && dyn(object).?spec.orValue({}) == dyn(oldObject).?spec.orValue({}))
      reason: Forbidden
      message: An agent may not create or delete a claim, or change what it asks for.
{{- end }}
---
{{- $prefix := include "vgpu.driverPodPrefix" . }}
{{- $commands := .Files.Get "files/driver-commands.txt" | trim | replace "ADDRESS" "[0-9a-f]{4,8}:[0-9a-f]{2}:[01][0-9a-f][.][0-7]" | replace "\n" "|" }}
{{ include "vgpu.policy" (list . "agent-commands") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/exec], operations: [CONNECT]}
  {{- include "vgpu.matchUser" $agent | nindent 2 }}
  validations:
    - expression: {{ printf "request.name.startsWith(%s) && object.?container.orValue('') == %s" (toJson $prefix) (toJson (toString .Values.driver.container)) | quote }}
      reason: Forbidden
      message: {{ printf "An agent may enter only container %s of a pod whose name starts with %q. Check the chart's driver.container and driver.podPrefix." (toString .Values.driver.container) $prefix | quote }}
    - expression: "!object.?stdin.orValue(false) && !object.?tty.orValue(false)"
      reason: Forbidden
      message: An agent may give a driver command no input and no terminal.
    - expression: >-
        {{- with .Values.driver.readyFile }}
        object.command == ['test', '-e', {{ toJson (toString .) }}] ||
        {{- end }}
        (object.command.all(word, word.matches('^[^ ]+$'))
          && object.command.join(' ').matches('^timeout -s KILL [0-9]+ ({{ $commands }})$'))
      reason: Forbidden
      message: An agent may run only the add-on's own driver commands.
---
# An exec request does not say where its pod is. So each pod of the namespace is a parameter, and the one of that name decides.
{{ include "vgpu.policy" (list . "agent-driver-pod" (dict "namespace" .Values.driver.namespace "selector" (dict) "parameterNotFoundAction" "Deny")) }}
  paramKind: {apiVersion: v1, kind: Pod}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods/exec], operations: [CONNECT]}
  {{- include "vgpu.matchUser" $agent | nindent 2 }}
  variables:
    - {{ include "vgpu.tokenNode" . | indent 6 | trim }}
  validations:
    - expression: variables.node != '' && (params.metadata.name != request.name || params.spec.?nodeName.orValue('') == variables.node)
      reason: Forbidden
      message: An agent may enter only the driver pod of the node that its token is bound to.
{{- end }}
