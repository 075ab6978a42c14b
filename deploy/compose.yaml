# The clinic on its four servers. In this folder: CLINIC_PASSWORD=$(openssl rand -hex 12) docker compose up
name: clinic

x-mediator: &mediator
  build: ..
  read_only: true
  tmpfs: [/tmp, "/home/mediator:uid=10001"]
  cap_drop: [ALL]
  environment:
    CLINIC_PASSWORD: ${CLINIC_PASSWORD:?set it to eight or more letters and digits}
    CLINIC_POSTGRESQL_URL: postgresql://clinic:${CLINIC_PASSWORD}@postgresql/clinic
    CLINIC_MYSQL_URL: mysql://clinic:${CLINIC_PASSWORD}@mysql/clinic
    CLINIC_MONGODB_URL: mongodb://clinic:${CLINIC_PASSWORD}@mongodb/clinic?authSource=admin
    CLINIC_NEO4J_URL: bolt://neo4j:${CLINIC_PASSWORD}@neo4j

x-patience: &patience
  interval: 3s
  retries: 60

services:
  mediator:
    <<: *mediator
    command: [serve, /config/deploy/clinic.toml, --host, 0.0.0.0]
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - ./clinic.toml:/config/deploy/clinic.toml:ro
      - ../mappings:/config/mappings:ro
    stop_grace_period: 15s
    depends_on:
      load: { condition: service_completed_successfully }

  load:
    <<: *mediator
    entrypoint: [python, -m, mediator.clinic]
    healthcheck: { disable: true }
    depends_on:
      postgresql: { condition: service_healthy }
      mysql: { condition: service_healthy }
      mongodb: { condition: service_healthy }
      neo4j: { condition: service_healthy }

  # While they set themselves up, these images serve on loopback or a socket only. So the checks use the name.
  postgresql:
    image: postgres:18
    environment: { POSTGRES_USER: clinic, POSTGRES_PASSWORD: "${CLINIC_PASSWORD}" }
    healthcheck: { <<: *patience, test: [CMD, pg_isready, --host=postgresql] }

  mysql:
    image: mysql:9
    environment:
      MYSQL_DATABASE: clinic
      MYSQL_USER: clinic
      MYSQL_PASSWORD: ${CLINIC_PASSWORD}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    healthcheck: { <<: *patience, test: [CMD, mysqladmin, ping, --host=mysql] }

  mongodb:
    image: mongo:8.0
    environment: { MONGO_INITDB_ROOT_USERNAME: clinic, MONGO_INITDB_ROOT_PASSWORD: "${CLINIC_PASSWORD}" }
    healthcheck: { <<: *patience, test: [CMD, mongosh, --host=mongodb, --eval, "db.hello()"] }

  neo4j:
    image: neo4j:5.26-community
    environment: { NEO4J_AUTH: "neo4j/${CLINIC_PASSWORD}", NEO4J_dbms_usage__report_enabled: "false" }
    healthcheck: { <<: *patience, test: [CMD, wget, --quiet, --spider, "http://neo4j:7474"] }
