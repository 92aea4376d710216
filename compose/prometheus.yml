global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: scheduler
    dns_sd_configs:
      - {names: [instance], type: A, port: 8080}
