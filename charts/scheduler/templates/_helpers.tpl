{{- define "scheduler.name" -}}
{{ .Release.Name | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "scheduler.selector" -}}
app.kubernetes.io/name: scheduler
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: instance
{{- end }}

{{- define "scheduler.image" -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "scheduler.scheme" -}}
{{ if .Values.secrets.tls }}https{{ else }}http{{ end }}
{{- end }}

{{- define "scheduler.host" -}}
{{ include "scheduler.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "scheduler.config" -}}
scheduler {
  name = {{ .Values.name | toJson }}
  kafka = {{ required "kafka is required" .Values.kafka | toJson }}
  cassandra = {{ required "cassandra is required" .Values.cassandra | toJson }}
  insecure = {{ .Values.insecure }}
  {{- $host := include "scheduler.host" . }}
  allowed-hosts = {{ list (trimSuffix ".svc" $host) $host (print $host ".cluster.local") | toJson }}
  {{- if .Values.secrets.clusterTls }}
  cluster-tls {
    certificate = "/etc/scheduler/clusterTls/tls.crt"
    key = "/etc/scheduler/clusterTls/tls.key"
    authority = "/etc/scheduler/clusterTls/ca.crt"
  }
  {{- end }}
  {{- if .Values.secrets.tls }}
  tls {
    certificate = "/etc/scheduler/tls/tls.crt"
    key = "/etc/scheduler/tls/tls.key"
  }
  {{- end }}
}
{{ .Values.config }}
{{- if .Values.secrets.config }}
include required(file("/etc/scheduler/config/secret.conf"))
{{- end }}
{{- end }}
