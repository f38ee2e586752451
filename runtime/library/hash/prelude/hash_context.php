<?php

final class HashContext
{
    private function __construct()
    {
        throw new Exception('Illegal call to private/final constructor');
    }
}
