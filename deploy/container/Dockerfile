FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY requirements.txt ./
RUN python -m venv /opt/plainlink \
    && /opt/plainlink/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/plainlink/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.13-slim-trixie
RUN useradd --uid 10001 --no-log-init --no-create-home --home-dir /data plainlink \
    && install --directory --owner plainlink --group plainlink --mode 700 /data /backups
COPY --from=build /opt/plainlink /opt/plainlink
ENV PATH=/opt/plainlink/bin:$PATH PLAINLINK_DATA_DIR=/data PYTHONUNBUFFERED=1
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s CMD ["python", "-I", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/-/live'); assert c.getresponse().status == 200"]
ENTRYPOINT ["plainlink"]
CMD ["serve", "--bind", "0.0.0.0:8000"]
