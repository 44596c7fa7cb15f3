{{- $agent := list . "agent" -}}
{{- $featureDir := include "vgpu.featureDir" . -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $agent | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "vgpu.selector" $agent | nindent 6 }}
  # No surge: a node must never have two agents.
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  template:
    metadata:
      labels:
        {{- include "vgpu.labels" $agent | nindent 8 }}
    spec:
      {{- include "vgpu.pod" $agent | nindent 6 }}
      affinity: {{ toJson .Values.agent.affinity }}
      containers:
        - {{ include "vgpu.container" $agent | indent 10 | trim }}
            - --node-name=$(NODE_NAME)
            - --host-root=/host
            - --kubelet-dir=/kubelet
            - {{ include "vgpu.duration" (list "--rescan-interval" "agent.rescanInterval" .Values.agent.rescanInterval) }}
            - {{ include "vgpu.duration" (list "--driver-timeout" "driver.timeout" .Values.driver.timeout) }}
            - {{ include "vgpu.objectName" (list "--driver-namespace" "driver.namespace" .Values.driver.namespace) }}
            - {{ include "vgpu.flag" (list "--driver-selector" "driver.selector" .Values.driver.selector "^[^[]*[a-zA-Z0-9][^[]*$" "a label selector as text, such as app=driver") }}
            - {{ include "vgpu.objectName" (list "--driver-container" "driver.container" .Values.driver.container) }}
            - {{ printf "--driver-ready-file=%s" (.Values.driver.readyFile | default "") | quote }}
            - --topology={{ include "vgpu.feature" (list . "topology") }}
            - --reclaim={{ include "vgpu.feature" (list . "reclaim") }}
            {{- if $featureDir }}
            - --feature-dir=/features
            {{- end }}
            {{- /* Absent after an upgrade with --reuse-values, and the program's default then holds. */}}
            {{- if not (kindIs "invalid" .Values.agent.fatalXids) }}
            - {{ include "vgpu.flag" (list "--fatal-xids" "agent.fatalXids" (join "," .Values.agent.fatalXids) "^([0-9]{1,3}(,[0-9]{1,3})*)?$" "a list of numbers, such as [48, 79]") }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: MEMORY_LIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          securityContext:
            # To write sysfs, and to run a driver that is installed on the node.
            privileged: true
            runAsUser: 0
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: host, mountPath: /host, readOnly: true, mountPropagation: HostToContainer}
            - {name: sys, mountPath: /host/sys}
            {{- if include "vgpu.passthrough" . }}
            # A VM's launcher can open a USB device only once its file is the launcher's.
            - {name: dev, mountPath: /host/dev, mountPropagation: HostToContainer}
            {{- end }}
            # Directories, because a restarting kubelet replaces the sockets in them.
            - {name: device-plugins, mountPath: /kubelet/device-plugins}
            - {name: pod-resources, mountPath: /kubelet/pod-resources, readOnly: true}
            {{- if $featureDir }}
            - {name: features, mountPath: /features}
            {{- end }}
      volumes:
        {{- with $featureDir }}
        - name: features
          hostPath: {path: {{ quote . }}, type: DirectoryOrCreate}
        {{- end }}
        - name: host
          hostPath: {path: {{ clean .Values.agent.hostRoot | quote }}, type: Directory}
        - name: sys
          hostPath: {path: {{ printf "%s/sys" .Values.agent.hostRoot | clean | quote }}, type: Directory}
        {{- if include "vgpu.passthrough" . }}
        - name: dev
          hostPath: {path: {{ printf "%s/dev" .Values.agent.hostRoot | clean | quote }}, type: Directory}
        {{- end }}
        - name: device-plugins
          hostPath: {path: {{ .Values.agent.devicePluginDir | default (printf "%s/device-plugins" .Values.agent.kubeletDir) | clean | quote }}, type: Directory}
        - name: pod-resources
          hostPath: {path: {{ printf "%s/pod-resources" .Values.agent.kubeletDir | clean | quote }}, type: Directory}
