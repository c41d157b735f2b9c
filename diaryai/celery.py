"""The queue. A message holds a batch's number and nothing else, so no diary text passes through Redis."""

from celery import Celery, signals
from django.conf import settings

# Celery's hooks for Django would close the pool of connections that a worker's threads share.
app = Celery("diaryai", broker=settings.REDIS_URL, fixups=[])
app.conf.update(
    task_default_queue="diaryai",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_connect_timeout": 5, "socket_keepalive": True},
)


@signals.setup_logging.connect
def _keep_our_logging(**kwargs: object) -> None:
    """Celery sets up its own unless something listens here."""
