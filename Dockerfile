# docs/operating.md says how to use it.
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/mediator && /opt/mediator/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
COPY --from=build /opt/mediator /opt/mediator
RUN useradd --uid 10001 --create-home mediator
ENV PATH=/opt/mediator/bin:$PATH
USER 10001
WORKDIR /home/mediator
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/health', timeout=4)"]
ENTRYPOINT ["mediator"]
CMD ["serve", "/config/mediator.toml", "--host", "0.0.0.0"]
