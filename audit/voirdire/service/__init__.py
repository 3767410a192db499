"""The audit service: HTTP routes, storage and jobs around the API. It decides nothing about an audit."""
