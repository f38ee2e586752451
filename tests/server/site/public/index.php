<?php
echo json_encode([
    'script' => $_SERVER['SCRIPT_NAME'],
    'rest' => $_SERVER['PATH_INFO'] ?? null,
    'get' => $_GET,
    'post' => $_POST,
    'cookie' => $_COOKIE,
    'files' => array_map(fn (array $file): array => [$file['name'], file_get_contents($file['tmp_name'])], $_FILES),
    'input' => file_get_contents('php://input'),
], JSON_UNESCAPED_SLASHES);
