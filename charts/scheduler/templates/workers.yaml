{{- range $pool, $worker := .Values.workers }}
{{- /* A pool's name may have characters that Kubernetes refuses. The hash keeps such names apart. */}}
{{- $plain := regexReplaceAll "[^a-z0-9]+" (lower $pool) "-" | trunc 12 | trimAll "-" }}
{{- $name := printf "%s-%s-%s" (include "scheduler.name" $) $plain (sha256sum $pool | trunc 4) }}
{{- $slots := required (print "workers." $pool ".slots is required") $worker.slots }}
{{- if not (or $worker.image $worker.args) }}
{{- fail (print "workers." $pool " needs an image, or args for the scheduler's own") }}
{{- end }}
{{- $least := dig "minReplicas" 1 $worker }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  {{- if not $worker.maxReplicas }}
  replicas: {{ $least }}
  {{- end }}
  selector:
    matchLabels: {app.kubernetes.io/name: {{ $name }}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: {{ $name }}}
    spec:
      terminationGracePeriodSeconds: {{ dig "graceSeconds" 60 $worker }}
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.image.pullSecrets }}
      securityContext:
        runAsNonRoot: {{ dig "runAsNonRoot" true $worker }}
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: {{ $worker.image | default (include "scheduler.image" $) | quote }}
          args: {{ dig "args" list $worker | toJson }}
          env:
            - name: SCHEDULER_URL
              value: {{ include "scheduler.scheme" $ }}://{{ include "scheduler.host" $ }}:8080
            {{- with $worker.tokenSecret }}
            - name: SCHEDULER_TOKEN
              valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: token}}
            {{- end }}
            {{- if $.Values.secrets.tls }}
            - {name: SCHEDULER_CA_FILE, value: /etc/scheduler/ca.crt}
            {{- end }}
            {{- range $worker.env }}
            - {{ toJson . }}
            {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          resources: {{ dig "resources" dict $worker | toJson }}
      {{- with $.Values.secrets.tls }}
          volumeMounts:
            - {name: authority, mountPath: /etc/scheduler}
      volumes:
        - name: authority
          secret:
            secretName: {{ . | quote }}
            items: [{key: ca.crt, path: ca.crt}]
      {{- end }}
{{- if $worker.maxReplicas }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ $name }}
spec:
  scaleTargetRef: {name: {{ $name }}}
  minReplicaCount: {{ $least }}
  maxReplicaCount: {{ $worker.maxReplicas }}
  triggers:
    - type: prometheus
      metadata:
        serverAddress: {{ required "prometheusUrl is required to scale workers" $.Values.prometheusUrl | quote }}
        # While a pool moves, two instances may report it.
        query: {{ printf "max(scheduler_desired_slots{namespace=%q,service=%q,pool=%q})" $.Release.Namespace (include "scheduler.name" $) $pool | quote }}
        threshold: {{ $slots | quote }}
{{- end }}
{{- end }}
