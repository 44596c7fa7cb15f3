{{- $manager := list . "manager" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $manager | nindent 2 }}
spec:
  replicas: {{ .Values.manager.replicas }}
  selector:
    matchLabels:
      {{- include "vgpu.selector" $manager | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "vgpu.labels" $manager | nindent 8 }}
    spec:
      {{- include "vgpu.pod" $manager | nindent 6 }}
      securityContext: {{ toJson .Values.manager.podSecurityContext }}
      {{- if .Values.manager.affinity }}
      affinity: {{ toJson .Values.manager.affinity }}
      {{- else }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "vgpu.selector" $manager | nindent 20 }}
      {{- end }}
      containers:
        - {{ include "vgpu.container" $manager | indent 10 | trim }}
            - --node-labels={{ get (dict "auto" "auto" "manager" "always") (include "vgpu.labelWriter" .) | default "never" }}
            - {{ include "vgpu.duration" (list "--evict-after" "reclaim.evictAfter" (include "vgpu.value" (list . "reclaim" "evictAfter" "15s"))) }}
            {{- with .Values.ownedNodes }}
            {{- range ternary . (list .) (kindIs "slice" .) }}
            {{- if eq (toString . | trim) "*" }}
            - --owned-nodes=*
            {{- else }}
            - {{ include "vgpu.labelSelector" (list "--owned-nodes" "ownedNodes" .) }}
            {{- end }}
            {{- end }}
            {{- end }}
            {{- if include "vgpu.isOn" (list . "webhooks") }}
            - --webhooks={{ .Release.Namespace }}/harvester-vgpu-webhook
            - --webhook-port=8443
            - {{ include "vgpu.objectName" (list "--driver-namespace" "driver.namespace" .Values.driver.namespace) }}
            - {{ include "vgpu.labelSelector" (list "--driver-selector" "driver.selector" .Values.driver.selector) }}
            - {{ printf "--driver-addon=%s" (include "vgpu.driverAddon" .) | quote }}
            {{- $lifetime := dig "admission" "certificateLifetime" "90d" .Values.AsMap }}
            - {{ include "vgpu.flag" (list "--certificate-lifetime" "admission.certificateLifetime" $lifetime "^([1-9][0-9]{0,4}[mhd]|[3-9][0-9]s|[1-9][0-9]{2,4}s)$" "30s or more, in s, m, h or d, such as 90d") }}
            {{- end }}
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: MEMORY_LIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
