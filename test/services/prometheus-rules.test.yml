rule_files: [../../deploy/prometheus-rules.yml]
evaluation_interval: 1m

tests:
  - name: a scrape must fail for two minutes
    interval: 1m
    input_series:
      - { series: 'up{job="lapsewatch", instance="one"}', values: '1 0x5' }
    alert_rule_test:
      - { eval_time: 2m, alertname: LapsewatchDown }
      - eval_time: 3m
        alertname: LapsewatchDown
        exp_alerts:
          - exp_labels: { job: lapsewatch, instance: one, severity: critical }
            exp_annotations: { summary: 'Lapsewatch at one cannot be scraped' }

  - name: an unreadable board
    interval: 1m
    input_series:
      - { series: 'lapsewatch_verdict{board="main", verdict="unknown"}', values: '0 1 1' }
      - { series: 'lapsewatch_verdict{board="main", verdict="ok"}', values: '1 0 0' }
    alert_rule_test:
      - { eval_time: 1m, alertname: HermesBoardUnreadable }
      - eval_time: 2m
        alertname: HermesBoardUnreadable
        exp_alerts:
          - exp_labels: { board: main, severity: critical }
            exp_annotations: { summary: 'Board main cannot be read' }

  - name: endangered runs count and quiet ones do not
    interval: 1m
    input_series:
      - { series: 'lapsewatch_running_cards{board="main", level="quiet"}', values: '5x4' }
      - { series: 'lapsewatch_running_cards{board="main", level="at_risk"}', values: '0 0 2 2' }
      - { series: 'lapsewatch_running_cards{board="main", level="overdue"}', values: '0 0 0 1' }
    alert_rule_test:
      - { eval_time: 2m, alertname: HermesRunAtRisk }
      - eval_time: 3m
        alertname: HermesRunAtRisk
        exp_alerts:
          - exp_labels: { board: main, severity: critical }
            exp_annotations: { summary: 'Runs about to be reclaimed on main: 3' }

  - name: only a new silent reclaim fires, and it clears
    interval: 1m
    input_series:
      - { series: 'lapsewatch_runs_total{board="main", ending="wedged"}', values: '7x9 8x30' }
      - { series: 'lapsewatch_runs_total{board="main", ending="completed"}', values: '0+1x40' }
    alert_rule_test:
      - { eval_time: 9m, alertname: HermesRunSilentlyReclaimed }
      - eval_time: 10m
        alertname: HermesRunSilentlyReclaimed
        exp_alerts:
          - exp_labels: { board: main, severity: warning }
            exp_annotations: { summary: 'Hermes threw a silent run away on main' }
      - { eval_time: 26m, alertname: HermesRunSilentlyReclaimed }

  - name: a rejected key is urgent, and a question can wait
    interval: 1m
    input_series:
      - { series: 'lapsewatch_stopped_cards{board="main", cause="credentials"}', values: '30x20' }
      - { series: 'lapsewatch_stopped_cards{board="main", cause="question"}', values: '1x20' }
    alert_rule_test:
      - eval_time: 1m
        alertname: HermesCredentialsRejected
        exp_alerts:
          - exp_labels: { board: main, severity: critical }
            exp_annotations: { summary: 'Cards stopped by a key, model or TLS fault on main: 30' }
      - { eval_time: 14m, alertname: HermesCardsWaitForAPerson }
      - eval_time: 15m
        alertname: HermesCardsWaitForAPerson
        exp_alerts:
          - exp_labels: { board: main, severity: warning }
            exp_annotations: { summary: 'Cards waiting for a person on main: 1' }

  - name: a full worker cap is no stall
    interval: 1m
    input_series:
      - { series: 'lapsewatch_dispatcher_state{board="main", state="at_capacity"}', values: '1 1 1 0 0' }
      - { series: 'lapsewatch_dispatcher_state{board="main", state="stalled"}', values: '0 0 0 1 1' }
    alert_rule_test:
      - { eval_time: 3m, alertname: HermesDispatcherStalled }
      - eval_time: 4m
        alertname: HermesDispatcherStalled
        exp_alerts:
          - exp_labels: { board: main, severity: critical }
            exp_annotations: { summary: 'No dispatcher is ticking on main' }

  - name: a rate limit that has begun to count in the verdict
    interval: 1m
    input_series:
      - { series: 'lapsewatch_rate_limit_alarm{board="main"}', values: '0 0 1 1' }
    alert_rule_test:
      - { eval_time: 2m, alertname: HermesLongRateLimit }
      - eval_time: 3m
        alertname: HermesLongRateLimit
        exp_alerts:
          - exp_labels: { board: main, severity: warning }
            exp_annotations: { summary: 'A rate limit goes on and on for main' }

  - name: a runaway that lasts a minute
    interval: 1m
    input_series:
      - { series: 'lapsewatch_runaways{board="main"}', values: '0 2 2' }
    alert_rule_test:
      - { eval_time: 1m, alertname: HermesRunaway }
      - eval_time: 2m
        alertname: HermesRunaway
        exp_alerts:
          - exp_labels: { board: main, severity: critical }
            exp_annotations: { summary: 'Cards looping, rerun or over their limit on main: 2' }

  - name: a budget that is exactly spent
    interval: 1m
    input_series:
      - { series: 'lapsewatch_budget_spent_ratio{unit="usd"}', values: '0.99 1' }
    alert_rule_test:
      - { eval_time: 0m, alertname: HermesBudgetSpent }
      - eval_time: 1m
        alertname: HermesBudgetSpent
        exp_alerts:
          - exp_labels: { unit: usd, severity: warning }
            exp_annotations: { summary: 'The monthly budget for all boards is spent' }

  - name: an incident that no other rule covers
    interval: 1m
    input_series:
      - { series: 'lapsewatch_act_incidents{board="main",kind="hung"}', values: '0 1 1' }
      - { series: 'lapsewatch_act_incidents{board="main",kind="looping"}', values: '1 1 1' }
    alert_rule_test:
      - { eval_time: 1m, alertname: HermesNeedsAPerson }
      - eval_time: 2m
        alertname: HermesNeedsAPerson
        exp_alerts:
          - exp_labels: { board: main, kind: hung, severity: critical }
            exp_annotations: { summary: 'Incidents of kind hung on main: 1' }
