groups:
  - name: lapsewatch
    rules:
      - alert: LapsewatchDown
        expr: up{job="lapsewatch"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'Lapsewatch at {{ $labels.instance }} cannot be scraped'

      - alert: HermesBoardUnreadable
        expr: max without (verdict) (lapsewatch_verdict{verdict="unknown"}) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Board {{ $labels.board }} cannot be read'

      - alert: HermesRunAtRisk
        expr: sum without (level) (lapsewatch_running_cards{level=~"at_risk|overdue"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Runs about to be reclaimed on {{ $labels.board }}: {{ $value }}'

      - alert: HermesRunSilentlyReclaimed
        expr: sum without (ending) (increase(lapsewatch_runs_total{ending=~"stale|wedged|claim_expired|orphaned"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: 'Hermes threw a silent run away on {{ $labels.board }}'

      - alert: HermesCredentialsRejected
        expr: sum without (cause) (lapsewatch_stopped_cards{cause="credentials"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Cards stopped by a key, model or TLS fault on {{ $labels.board }}: {{ $value }}'

      - alert: HermesCardsWaitForAPerson
        expr: sum without (cause) (lapsewatch_stopped_cards{cause!="credentials"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: 'Cards waiting for a person on {{ $labels.board }}: {{ $value }}'

      - alert: HermesDispatcherStalled
        expr: max without (state) (lapsewatch_dispatcher_state{state="stalled"}) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'No dispatcher is ticking on {{ $labels.board }}'

      - alert: HermesLongRateLimit
        expr: lapsewatch_rate_limit_alarm == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: 'A rate limit goes on and on for {{ $labels.board }}'

      - alert: HermesRunaway
        expr: lapsewatch_runaways > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Cards looping, rerun or over their limit on {{ $labels.board }}: {{ $value }}'

      # Every kind that no other rule covers in full, so that a new one is not missed.
      - alert: HermesNeedsAPerson
        expr: lapsewatch_act_incidents{kind!~"at_risk|near_cap|credentials|stopped|looping|over_limit|rerun|budget"} > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: 'Incidents of kind {{ $labels.kind }} on {{ $labels.board }}: {{ $value }}'

      - alert: HermesBudgetSpent
        expr: lapsewatch_budget_spent_ratio >= 1
        labels: { severity: warning }
        annotations:
          summary: 'The monthly budget for {{ or $labels.board "all boards" }} is spent'

      - alert: HermesDayBudgetSpent
        expr: lapsewatch_day_budget_spent_ratio >= 1
        labels: { severity: warning }
        annotations:
          summary: 'The daily budget for {{ or $labels.board "all boards" }} is spent'
