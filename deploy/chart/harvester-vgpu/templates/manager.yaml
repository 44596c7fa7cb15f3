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
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
