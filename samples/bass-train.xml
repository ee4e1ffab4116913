<?xml version="1.0" encoding="UTF-8"?>
<!-- Sentences written for decodelab, and model-labelled. -->
<corpus lang="en">
<lexelt item="bass.n">
<instance id="bass.1">
<answer instance="bass.1" senseid="fish"/>
<context>He caught a large <head>bass</head> in the lake before breakfast.</context>
</instance>
<instance id="bass.2">
<answer instance="bass.2" senseid="fish"/>
<context>The <head>bass</head> swam under the boat and broke the line.</context>
</instance>
<instance id="bass.3">
<answer instance="bass.3" senseid="fish"/>
<context>We grilled the sea <head>bass</head> with lemon and butter.</context>
</instance>
<instance id="bass.4">
<answer instance="bass.4" senseid="fish"/>
<context>Striped <head>bass</head> feed near the river mouth in spring.</context>
</instance>
<instance id="bass.5">
<answer instance="bass.5" senseid="fish"/>
<context>She pulled a small <head>bass</head> from the cold water.</context>
</instance>
<instance id="bass.6">
<answer instance="bass.6" senseid="fish"/>
<context>The lake is stocked with <head>bass</head> and trout.</context>
</instance>
<instance id="bass.7">
<answer instance="bass.7" senseid="fish"/>
<context>A hungry <head>bass</head> will take almost any bait.</context>
</instance>
<instance id="bass.8">
<answer instance="bass.8" senseid="fish"/>
<context>They went fishing for <head>bass</head> on the river.</context>
</instance>
<instance id="bass.9">
<answer instance="bass.9" senseid="fish"/>
<context>The cook served sea <head>bass</head> with rice and lemon.</context>
</instance>
<instance id="bass.10">
<answer instance="bass.10" senseid="fish"/>
<context>My uncle caught three <head>bass</head> from his boat.</context>
</instance>
<instance id="bass.11">
<answer instance="bass.11" senseid="fish"/>
<context>Young <head>bass</head> hide in the weeds in shallow water.</context>
</instance>
<instance id="bass.12">
<answer instance="bass.12" senseid="fish"/>
<context>The net held trout, perch and one striped <head>bass</head>.</context>
</instance>
<instance id="bass.16">
<answer instance="bass.16" senseid="music"/>
<context>She plays the <head>bass</head> in a jazz band.</context>
</instance>
<instance id="bass.17">
<answer instance="bass.17" senseid="music"/>
<context>Turn down the <head>bass</head> so that we can hear the singer.</context>
</instance>
<instance id="bass.18">
<answer instance="bass.18" senseid="music"/>
<context>The song opens with drums and <head>bass</head> guitar.</context>
</instance>
<instance id="bass.19">
<answer instance="bass.19" senseid="music"/>
<context>He sings <head>bass</head> in the church choir.</context>
</instance>
<instance id="bass.20">
<answer instance="bass.20" senseid="music"/>
<context>The band needs a new <head>bass</head> player for the concert.</context>
</instance>
<instance id="bass.21">
<answer instance="bass.21" senseid="music"/>
<context>The <head>bass</head> was so loud that the speakers shook.</context>
</instance>
<instance id="bass.22">
<answer instance="bass.22" senseid="music"/>
<context>He tuned his double <head>bass</head> before the concert.</context>
</instance>
<instance id="bass.23">
<answer instance="bass.23" senseid="music"/>
<context>A slow <head>bass</head> melody runs through the song.</context>
</instance>
<instance id="bass.24">
<answer instance="bass.24" senseid="music"/>
<context>The choir has four tenors and only one <head>bass</head>.</context>
</instance>
<instance id="bass.25">
<answer instance="bass.25" senseid="music"/>
<context>She learned to play <head>bass</head> guitar and piano.</context>
</instance>
<instance id="bass.26">
<answer instance="bass.26" senseid="music"/>
<context>These speakers give the music a deep <head>bass</head>.</context>
</instance>
<instance id="bass.27">
<answer instance="bass.27" senseid="music"/>
<context>The jazz trio has piano, drums and double <head>bass</head>.</context>
</instance>
</lexelt>
</corpus>
