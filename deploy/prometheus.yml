global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - prometheus-rules.yml

scrape_configs:
  # Each instance has its own tokens, so each gets a job. The rules need the label job="lapsewatch" on all of them.
  - job_name: lapsewatch-one
    authorization:
      credentials_file: one.token
    static_configs:
      - targets: ['one.example.com:9120']
        labels: { job: lapsewatch }
  - job_name: lapsewatch-two
    authorization:
      credentials_file: two.token
    static_configs:
      - targets: ['two.example.com:9120']
        labels: { job: lapsewatch }
