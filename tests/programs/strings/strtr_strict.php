<?php

declare(strict_types=1);

try {
    echo strtr('a1', count($argv), 'x'), "\n";
} catch (TypeError $error) {
    echo $error->getMessage(), "\n";
}
