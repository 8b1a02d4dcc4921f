# An image in which OpenCL programs run on Trefoil: docker build -t trefoil .
FROM golang:1.26-bookworm AS build
COPY . /trefoil
RUN /trefoil/build.sh package deb

FROM debian:bookworm-slim
COPY --from=build /trefoil/build/trefoil_*.deb /tmp/
RUN apt-get update && apt-get install --yes --no-install-recommends /tmp/trefoil_*.deb \
    && rm -r /tmp/trefoil_*.deb /var/lib/apt/lists/*
CMD ["trefoil", "info"]
