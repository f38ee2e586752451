<?php

interface SessionHandlerInterface
{
    public function open(string $path, string $name): bool;

    public function close(): bool;

    public function read(string $id): string|false;

    public function write(string $id, string $data): bool;

    public function destroy(string $id): bool;

    public function gc(int $max_lifetime): int|false;
}

interface SessionIdInterface
{
    public function create_sid(): string;
}

interface SessionUpdateTimestampHandlerInterface
{
    public function validateId(string $id): bool;

    public function updateTimestamp(string $id, string $data): bool;
}

class SessionHandler implements SessionHandlerInterface, SessionIdInterface
{
}
