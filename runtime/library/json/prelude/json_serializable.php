<?php

interface JsonSerializable
{
    public function jsonSerialize(): mixed;
}
