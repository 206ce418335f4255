"""Whatever can answer a request: models, scripts and programs."""
