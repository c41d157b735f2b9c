# From the top of the checkout: docker build -f docs/deploy/Dockerfile -t diaryai .
FROM python:3.13-slim

# The built-in model needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY requirements.txt requirements-cluster.txt ./
RUN pip install --no-cache-dir -r requirements.txt -r requirements-cluster.txt

# By name, so that .env stays out of the image.
COPY manage.py ./
COPY diaryai diaryai
COPY diary diary
COPY templates templates
COPY static static

RUN python -m compileall -q . && useradd --create-home diaryai && install -d -o diaryai -m 700 /data
USER diaryai
ENV DIARY_DATA_DIR=/data XDG_CACHE_HOME=/data/cache PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["python", "/app/manage.py"]
CMD ["start", "--host", "0.0.0.0"]
