# SPDX-License-Identifier: GPL-2.0
#
# Example alerts on what "vpmu metrics" writes. They assume that it runs at
# least once a minute, into a file named vpmu.prom.
groups:
  - name: vpmu
    rules:
      - alert: VpmuGuestCountsWrong
        expr: vpmu_finding{severity="fault"} == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} gets wrong counts: {{ $labels.id }}'
          description: Run "vpmu doctor" on {{ $labels.instance }}.

      # A loss that is over has still spoilt a measurement.
      - alert: VpmuGuestCountsWereWrong
        expr: >
          vpmu_finding_age_seconds{severity="fault"} < 900
          and vpmu_finding{severity="fault"} == 0
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.vm }} got wrong counts: {{ $labels.id }}'
          description: Run "vpmu doctor --all" on {{ $labels.instance }}.

      - alert: VpmuCountersStolen
        expr: increase(vpmu_stolen_episodes_total[15m]) > 0
        labels:
          severity: info
        annotations:
          summary: The host took counters from {{ $labels.vm }}

      - alert: VpmuExitStorm
        expr: sum without (vcpu) (rate(vpmu_pmu_exits_total[5m])) > 100000
        for: 10m
        labels:
          severity: info
        annotations:
          summary: '{{ $labels.vm }} spends its time on PMU exits'

      # Without the next three, a host that tells nothing would look healthy.
      - alert: VpmuDown
        expr: vpmu_up == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The vpmu module cannot be read on {{ $labels.instance }}

      - alert: VpmuStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?vpmu.prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: '"vpmu metrics" has stopped running on {{ $labels.instance }}'

      - alert: VpmuBlind
        expr: >
          max by (instance) (vpmu_probes_disarmed) == 1
          or min by (instance) (vpmu_hook_attached) == 0
          or max by (instance) (increase(vpmu_missed_probes_total[15m])) > 0
          or max by (instance) (increase(vpmu_missed_vcpus_total[15m])) > 0
        for: 5m
        labels:
          severity: info
        annotations:
          summary: vpmu misses records on {{ $labels.instance }}
