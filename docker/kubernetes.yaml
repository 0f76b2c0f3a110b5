# One daemon, at tickd:50051 in its namespace. It needs an image in a registry of yours, and a secret:
#   kubectl create secret generic tickd --from-literal=token="$(openssl rand -hex 32)"
apiVersion: v1
kind: Service
metadata:
  name: tickd
spec:
  selector:
    app.kubernetes.io/name: tickd
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tickd
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      # Recordings may take 8 GiB of it.
      storage: 16Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tickd
spec:
  # A world lives in one process, and a state folder serves one at a time.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: tickd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tickd
    spec:
      # The service's name would give the pod variables that begin with TICKD_.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # The last checkpoints may take 30 s.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: tickd
          image: registry.example.com/tickd:0.1.0
          env:
            - {name: TICKD_TOKEN_FILE, value: /secret/token}
            - {name: TICKD_LOG_FORMAT, value: json}
            # What the server keeps for its clients, lowered to leave room for worlds within the memory below.
            - name: TICKD_LIMITS
              value: worlds=128,batches=8,history-bytes=1GiB,checkpoint-bytes=512MiB,file-cache-bytes=512MiB,uploading-bytes=512MiB
          ports:
            - {name: grpc, containerPort: 50051}
          # It answers once its stored worlds are open.
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            # Thread pools are as wide as the CPU limit.
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secret, mountPath: /secret, readOnly: true}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: tickd}
        - name: secret
          secret: {secretName: tickd, defaultMode: 0440}
