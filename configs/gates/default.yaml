include: [arena]
thresholds:
  - {name: "1. The doctor passes", provenance: doctor}
  - {name: "7. The run can be reproduced", provenance: replayed}
