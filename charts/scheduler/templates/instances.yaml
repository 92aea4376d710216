{{- if not (or .Values.insecure (and .Values.secrets.config .Values.secrets.clusterTls)) }}
{{- fail "set secrets.config and secrets.clusterTls, or insecure if a network policy guards the pods" }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "scheduler.name" . }}
data:
  scheduler.conf: |
    {{- include "scheduler.config" . | nindent 4 }}
---
# Instances keep nothing on disk and need no stable names.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "scheduler.name" . }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "scheduler.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "scheduler.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ include "scheduler.config" . | sha256sum | quote }}
    spec:
      # The pause before SIGTERM, and then up to 30 s to hand the partitions over.
      terminationGracePeriodSeconds: 45
      # A Service named scheduler would otherwise set SCHEDULER_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "scheduler.selector" $ | nindent 14 }}
        {{- end }}
      containers:
        - name: scheduler
          image: {{ include "scheduler.image" . | quote }}
          ports:
            - {name: http, containerPort: 8080}
            - {name: cluster, containerPort: 2551}
          env:
            - {name: SCHEDULER_CONFIG, value: /etc/scheduler/main/scheduler.conf}
            - name: SCHEDULER_ADVERTISED_HOST
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          {{- $scheme := include "scheduler.scheme" . | upper }}
          startupProbe:
            httpGet: {path: /health/live, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            failureThreshold: 60
          # Not readiness: an instance that waits for Kafka or Cassandra recovers by itself, and a
          # restart while Kafka is down would stop its tasks.
          livenessProbe:
            httpGet: {path: /health/live, port: http, scheme: {{ $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
          lifecycle:
            # It lets the Service drop the pod first.
            preStop:
              exec: {command: [sleep, "5"]}
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Whole folders are mounted, since a file mounted by subPath never changes.
          volumeMounts:
            - {name: main, mountPath: /etc/scheduler/main}
            # Kafka's codecs unpack native libraries here.
            - {name: tmp, mountPath: /tmp}
            {{- range $use, $secret := .Values.secrets }}
            {{- if $secret }}
            - {name: {{ lower $use }}, mountPath: /etc/scheduler/{{ $use }}}
            {{- end }}
            {{- end }}
      volumes:
        - name: main
          configMap: {name: {{ include "scheduler.name" . }}}
        - name: tmp
          emptyDir: {}
        {{- range $use, $secret := .Values.secrets }}
        {{- if $secret }}
        - name: {{ lower $use }}
          secret: {secretName: {{ $secret | quote }}}
        {{- end }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "scheduler.name" . }}
  labels:
    {{- include "scheduler.selector" . | nindent 4 }}
spec:
  selector: {{- include "scheduler.selector" . | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "scheduler.name" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "scheduler.selector" . | nindent 6 }}
