# For grading on a machine that is not Linux. docs/grading.md has the commands.
FROM python:3.12-slim
RUN apt-get update && apt-get install --yes --no-install-recommends libseccomp2 bubblewrap \
    && rm -rf /var/lib/apt/lists/*
COPY . /opt/linlab
RUN pip install --no-cache-dir /opt/linlab && rm -rf /opt/linlab
WORKDIR /course
ENTRYPOINT ["linlab"]
