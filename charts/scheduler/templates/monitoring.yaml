{{- if .Values.monitoring.serviceMonitor }}
{{- if and .Values.secrets.config (not .Values.insecure) (not .Values.monitoring.tokenSecret) }}
{{- fail "monitoring.tokenSecret is required, since the metrics need a viewer's token" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "scheduler.name" . }}
  labels: {{ toJson .Values.monitoring.labels }}
spec:
  # The alerts and the dashboard expect the job `scheduler`.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "scheduler.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: 15s
      scheme: {{ include "scheduler.scheme" . }}
      {{- with .Values.monitoring.tokenSecret }}
      authorization:
        credentials: {name: {{ . | quote }}, key: token}
      {{- end }}
      {{- with .Values.secrets.tls }}
      tlsConfig:
        serverName: {{ include "scheduler.host" $ }}
        ca:
          secret: {name: {{ . | quote }}, key: ca.crt}
      {{- end }}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "scheduler.name" . }}
  labels: {{ toJson .Values.monitoring.labels }}
spec: {{- .Files.Get "alerts.yml" | nindent 2 }}
{{- end }}
