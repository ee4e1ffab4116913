<?xml version="1.0" encoding="UTF-8"?>
<!-- Sentences written for decodelab, and model-labelled. -->
<corpus lang="en">
<lexelt item="bass.n">
<instance id="bass.13">
<answer instance="bass.13" senseid="fish"/>
<context>Fishing for <head>bass</head> is best with live bait.</context>
</instance>
<instance id="bass.14">
<answer instance="bass.14" senseid="fish"/>
<context>We caught a <head>bass</head> in the river and grilled it.</context>
</instance>
<instance id="bass.15">
<answer instance="bass.15" senseid="fish"/>
<context>The water in the lake is too cold for <head>bass</head>.</context>
</instance>
<instance id="bass.28">
<answer instance="bass.28" senseid="music"/>
<context>The <head>bass</head> player wrote the music for the song.</context>
</instance>
<instance id="bass.29">
<answer instance="bass.29" senseid="music"/>
<context>He plays <head>bass</head> and drums in the school band.</context>
</instance>
<instance id="bass.30">
<answer instance="bass.30" senseid="music"/>
<context>The guitar was loud and the <head>bass</head> was deep.</context>
</instance>
</lexelt>
</corpus>
