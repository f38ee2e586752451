<?php
echo json_encode([
    filter_var(' 42 ', FILTER_VALIDATE_INT),
    filter_var('042', FILTER_VALIDATE_INT),
    filter_var('11', FILTER_VALIDATE_INT, ['options' => ['max_range' => 10, 'default' => 5]]),
    filter_var('1,234.5', FILTER_VALIDATE_FLOAT, FILTER_FLAG_ALLOW_THOUSAND),
    filter_var(['yes', 'off', 'maybe'], FILTER_VALIDATE_BOOL, FILTER_REQUIRE_ARRAY | FILTER_NULL_ON_FAILURE),
    filter_var('someone@example.org', FILTER_VALIDATE_EMAIL),
    filter_var('http://exa_mple.org', FILTER_VALIDATE_URL),
    filter_var('192.168.0.1', FILTER_VALIDATE_IP, FILTER_FLAG_NO_PRIV_RANGE),
    filter_var('<a>', FILTER_SANITIZE_SPECIAL_CHARS),
    filter_var('abc', FILTER_CALLBACK, ['options' => 'strtoupper']),
]), "\n";
