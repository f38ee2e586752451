#!/usr/bin/env bash
# Loads one page of a site with wrk: served by Sengi, and by nginx with php-cgi and opcache. Both get two workers.
#
#   SENGI=target/release/sengi PHP_CGI=php-cgi tests/benchmark/serving.sh DOCROOT /PATH [FLAG OF `compile`…]
set -euo pipefail
root=$(realpath "$1")
path=$2
include_path=include_path=.:/usr/share/php
scratch=$(mktemp -d)
trap 'kill $(jobs -p); wait; rm -r "$scratch"' EXIT

load() {
  wrk --threads 1 --connections 4 --duration 3s "http://127.0.0.1:$2$path" >/dev/null
  echo "$1"
  wrk --threads 1 --connections 4 --duration 8s --latency "http://127.0.0.1:$2$path" |
    grep -E '^ +(50|99)%|Requests/sec|Non-2xx|Socket errors'
}

cat >"$scratch/nginx.conf" <<END
daemon off;
user $(id -un);
pid nginx.pid;
events {}
http {
    access_log off;
    server {
        listen 127.0.0.1:8411;
        root $root;
        index index.php;
        location / { try_files \$uri \$uri/ /index.php\$is_args\$args; }
        location ~ \.php$ {
            include /etc/nginx/fastcgi.conf;
            fastcgi_pass unix:$scratch/php;
        }
    }
}
END

"$SENGI" compile --web "$root" -o "$scratch/server" -d "$include_path" "${@:3}"
"$scratch/server" --listen 127.0.0.1:8410 --workers 2 --quiet &
PHP_FCGI_CHILDREN=2 PHP_FCGI_MAX_REQUESTS=0 setsid "$PHP_CGI" -n -d "$include_path" -d opcache.enable=1 -b "$scratch/php" &
nginx -p "$scratch" -c nginx.conf -e stderr &
sleep 1

load Sengi 8410
load "nginx with php-cgi" 8411
