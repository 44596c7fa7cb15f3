{{- $metrics := list . "metrics" -}}
{{- if include "vgpu.switch" (list "metrics.serviceMonitor" (include "vgpu.value" (list . "metrics" "serviceMonitor" false))) }}
apiVersion: v1
kind: Service
metadata:
  namespace: {{ .Release.Namespace | quote }}
  {{- include "vgpu.metadata" $metrics | nindent 2 }}
spec:
  clusterIP: None
  # A pod that is not ready is the one to look at.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: harvester-vgpu
  ports:
    - {name: metrics, port: 8081, targetPort: health}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "vgpu.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "vgpu.selector" $metrics | nindent 6 }}
  endpoints:
    - port: metrics
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}
{{- end }}
{{- if include "vgpu.switch" (list "metrics.alerts" (include "vgpu.value" (list . "metrics" "alerts" false))) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "vgpu.monitoringMetadata" . | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
