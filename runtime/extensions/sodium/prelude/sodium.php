<?php

class SodiumException extends Exception
{
}
