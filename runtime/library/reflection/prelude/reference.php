<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
final class ReflectionReference
{
    // Keeps the reference alive, so that no other takes its identity.
    private array $__holder = [];
    private int $__identity = 0;

    public static function fromArrayElement(array $array, int|string $key): ?ReflectionReference
    {
        if (!array_key_exists($key, $array)) {
            throw new ReflectionException('Array key not found');
        }
        $identity = __reference_identity($array, $key);
        if ($identity === null) {
            return null;
        }
        $reference = new self();
        $reference->__holder = [&$array[$key]];
        $reference->__identity = $identity;
        return $reference;
    }

    public function getId(): string
    {
        return sha1((string) $this->__identity, true);
    }

    private function __clone(): void {}

    private function __construct() {}
}
