"""The queues of the Celery executor. The local executor takes no notice of them."""

COLLECT = "collect"
BROWSER = "browser"
MODEL = "model"
PUBLISH = "publish"
DEFAULT = "default"
"""Airflow's own, for short tasks that must never wait behind a site: the watch and deadline alerts."""

LONG = (COLLECT, BROWSER, MODEL, PUBLISH)
ALL = (*LONG, DEFAULT)
