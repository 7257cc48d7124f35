# The cards that gpu= knows. Each capability is that of the card's chip in the PCI ID database.
# `not_in_macs` holds those that macOS has no driver for, or that cannot be put into a Mac: cards
# for servers and mining, and the laptop chips that Apple never used.
format: 1

# Names that NVIDIA sold with more than one chip. `families` has the usual one.
other_chips:
  GeForce 710M: {GK208: 3.5}
  GeForce 810M: {GK107: 3.0}
  GeForce 820M: {GK107: 3.0}
  GT 630: {GK107: 3.0, GK208: 3.5}
  GT 640: {GF116: 2.1, GK208: 3.5}
  GT 640M LE: {GF108: 2.1}
  GT 710: {GF119: 2.1}
  GT 720M: {GK208: 3.5}
  GT 730: {GF108: 2.1, GK107: 3.0}
  GT 730M: {GK208: 3.5}
  GT 740M: {GK107: 3.0}
  GTX 560: {GF110: 2.0}
  GTX 560 Ti: {GF110: 2.0}
  GTX 750: {GM206: 5.2}
  GTX 860M: {GK104: 3.0}

families:
  - vendor: nvidia
    generation: Fermi
    capability: 2.0
    cards: [GTX 465, GTX 470, GTX 480, GTX 480M, GTX 560 Ti 448, GTX 570, GTX 580, GTX 590,
      Quadro 4000, Quadro 5000, Quadro 5000M, Quadro 5010M, Quadro 6000, Quadro 7000, Tesla C2050,
      Tesla C2070, Tesla C2075, Tesla M2050, Tesla M2070, Tesla M2075, Tesla M2090]
  - vendor: nvidia
    generation: Fermi
    capability: 2.1
    cards: [GeForce 410M, GeForce 510, GeForce 605, GeForce 610M, GeForce 705M, GeForce 710M,
      GeForce 800M, GeForce 810M, GeForce 820M, GT 415M, GT 420, GT 420M, GT 425M, GT 430, GT 435M,
      GT 440, GT 445M, GT 520, GT 520M, GT 520MX, GT 525M, GT 530, GT 540M, GT 545, GT 550M,
      GT 555M, GT 610, GT 620, GT 620M, GT 625, GT 625M, GT 630, GT 630M, GT 635M, GT 645, GT 705,
      GT 720M, GTS 450, GTX 460, GTX 460 SE, GTX 460M, GTX 470M, GTX 485M, GTX 550 Ti, GTX 555,
      GTX 560, GTX 560 SE, GTX 560 Ti, GTX 560M, GTX 570M, GTX 580M, GTX 670M, GTX 675M,
      Quadro 500M, Quadro 600, Quadro 1000M, Quadro 2000, Quadro 2000D, Quadro 2000M, Quadro 3000M,
      Quadro 4000M, Quadro NVS 310, Quadro NVS 315, Quadro NVS 4200M, Quadro NVS 5200M,
      Quadro NVS 5400M]
  - vendor: nvidia
    generation: Kepler
    capability: 3.0
    cards: [GT 640, GT 640M, GT 650M, GT 740, GT 750M, GT 755M, GTX 645, GTX 650, GTX 650 Ti,
      GTX 650 Ti Boost, GTX 660, GTX 660M, GTX 660 Ti, GTX 670, GTX 675MX, GTX 680, GTX 680MX,
      GTX 690, GTX 760, GTX 760 Ti, GTX 770, GTX 775M, GTX 780M, Quadro 410, Quadro K420,
      Quadro K600, Quadro K2000, Quadro K2000D, Quadro K4000, Quadro K4200, Quadro K5000,
      Quadro NVS 510]
    not_in_macs: [GeForce 710A, GT 640M LE, GT 645M, GT 730M, GT 745M, GTX 670MX, GTX 680M,
      GTX 760M, GTX 765M, GTX 770M, GTX 870M, GTX 880M, Quadro K500M, Quadro K1000M, Quadro K1100M,
      Quadro K2000M, Quadro K2100M, Quadro K3000M, Quadro K3100M, Quadro K4000M, Quadro K4100M,
      Quadro K5000M, Quadro K5100M, Tesla K8, Tesla K10, GRID K1, GRID K2, GRID K340, GRID K520]
  - vendor: nvidia
    generation: Kepler
    capability: 3.5
    cards: [GT 635, GT 710, GT 720, GT 730, GTX 780, GTX 780 Ti, GTX Titan, GTX Titan Black,
      GTX Titan Z, Quadro K5200, Quadro K6000]
    not_in_macs: [GeForce 825M, GeForce 910M, GeForce 920M, GT 735M, GT 740M, Quadro K510M,
      Quadro K610M, Tesla K20, Tesla K20c, Tesla K20m, Tesla K20s, Tesla K20X, Tesla K20Xm,
      Tesla K40, Tesla K40c, Tesla K40d, Tesla K40m, Tesla K40s, Tesla K40t]
  - vendor: nvidia
    generation: Kepler
    capability: 3.7
    not_in_macs: [Tesla K80]
  - vendor: nvidia
    generation: Maxwell
    capability: 5.0
    cards: [GTX 745, GTX 750, GTX 750 Ti, Quadro K620, Quadro K1200, Quadro K2200, Quadro NVS 810]
    not_in_macs: [GeForce 830M, GeForce 840M, GeForce 845M, GeForce 920MX, GeForce 930M,
      GeForce 930MX, GeForce 940A, GeForce 940M, GeForce 940MX, GeForce 945A, GeForce 945M,
      GeForce MX110, GeForce MX130, GTX 850M, GTX 860M, GTX 950M, GTX 960M, Quadro K620M,
      Quadro K2200M, Quadro M500M, Quadro M520, Quadro M600M, Quadro M620, Quadro M1000M,
      Quadro M1200, Quadro M2000M, Tesla M10]
  - vendor: nvidia
    generation: Maxwell
    capability: 5.2
    cards: [GTX 950, GTX 960, GTX 970, GTX 980, GTX 980 Ti, GTX Titan X, Quadro M2000, Quadro M4000,
      Quadro M5000, Quadro M6000]
    not_in_macs: [GTX 965M, GTX 970M, GTX 980M, Quadro M2200, Quadro M3000M, Quadro M4000M,
      Quadro M5000M, Quadro M5500, Tesla M4, Tesla M6, Tesla M40, Tesla M60]
  - vendor: nvidia
    generation: Pascal
    capability: 6.0
    cards: [Quadro GP100]
    not_in_macs: [Tesla P100]
  - vendor: nvidia
    generation: Pascal
    capability: 6.1
    cards: [GT 1030, GTX 1050, GTX 1050 Ti, GTX 1060, GTX 1070, GTX 1070 Ti, GTX 1080, GTX 1080 Ti,
      Titan X Pascal, Titan Xp, Quadro P400, Quadro P600, Quadro P620, Quadro P1000, Quadro P2000,
      Quadro P4000, Quadro P5000, Quadro P6000]
    not_in_macs: [GT 1010, GeForce MX150, GeForce MX230, GeForce MX250, GeForce MX330,
      GeForce MX350, Quadro P500, Quadro P520, Quadro P2200, Quadro P3000, Quadro P3200,
      Quadro P4200, Quadro P5200, Tesla P4, Tesla P6, Tesla P10, Tesla P40, P102-100, P104-100,
      P104-101, P106-090, P106-100]
  - vendor: nvidia
    generation: Volta
    capability: 7.0
    cards: [Titan V, Quadro GV100, Tesla V100, Tesla V100S]
  - vendor: nvidia
    generation: Turing
    capability: 7.5
    cards: [GeForce MX450, GeForce MX550, GTX 1630, GTX 1650, GTX 1650 Super, GTX 1650 Ti, GTX 1660,
      GTX 1660 Super, GTX 1660 Ti, RTX 2060, RTX 2060 Super, RTX 2070, RTX 2070 Super, RTX 2080,
      RTX 2080 Super, RTX 2080 Ti, Titan RTX, Quadro RTX 3000, Quadro RTX 4000, Quadro RTX 5000,
      Quadro RTX 6000, Quadro RTX 8000, Quadro T400, Quadro T500, Quadro T550, Quadro T600,
      Quadro T1000, Quadro T1200, Quadro T2000, Tesla T4, Tesla T10, T4G, CMP 30HX, CMP 40HX,
      CMP 50HX]
  - vendor: nvidia
    generation: Ampere
    capability: 8.0
    cards: [A30, A100, A800, CMP 170HX]
  - vendor: nvidia
    generation: Ampere
    capability: 8.6
    cards: [GeForce MX570, GeForce MX570 A, RTX 2050, RTX 3050, RTX 3050 Ti, RTX 3060, RTX 3060 Ti,
      RTX 3070, RTX 3070 Ti, RTX 3080, RTX 3080 Ti, RTX 3090, RTX 3090 Ti, RTX A400, RTX A500,
      RTX A1000, RTX A2000, RTX A3000, RTX A4000, RTX A4500, RTX A5000, RTX A5500, RTX A6000, A2,
      A10, A10G, A16, A40, CMP 70HX, CMP 90HX]
  - vendor: nvidia
    generation: Ada
    capability: 8.9
    cards: [RTX 4050, RTX 4060, RTX 4060 Ti, RTX 4070, RTX 4070 Super, RTX 4070 Ti,
      RTX 4070 Ti Super, RTX 4080, RTX 4080 Super, RTX 4090, RTX 4090 D, RTX 500 Ada, RTX 1000 Ada,
      RTX 2000 Ada, RTX 3000 Ada, RTX 3500 Ada, RTX 4000 Ada, RTX 4500 Ada, RTX 5000 Ada,
      RTX 5880 Ada, RTX 6000 Ada, L4, L20, L40, L40S]
  - vendor: nvidia
    generation: Hopper
    capability: 9.0
    cards: [H20, H100, H200, H800, GH200]
  - vendor: nvidia
    generation: Blackwell
    capability: 10.0
    cards: [B200, GB200]
  - vendor: nvidia
    generation: Blackwell
    capability: 12.0
    cards: [RTX 5050, RTX 5060, RTX 5060 Ti, RTX 5070, RTX 5070 Ti, RTX 5080, RTX 5090, RTX 5090 D,
      RTX Pro 500 Blackwell, RTX Pro 1000 Blackwell, RTX Pro 2000 Blackwell, RTX Pro 3000 Blackwell,
      RTX Pro 4000 Blackwell, RTX Pro 4500 Blackwell, RTX Pro 5000 Blackwell,
      RTX Pro 6000 Blackwell]

  - {vendor: amd, generation: GCN, cards: [
      FirePro D300, FirePro D500, FirePro D700, HD 7950, HD 7970, R9 280X, R9 290, R9 290X, R9 380,
      R9 390, R9 Fury, R9 M290, R9 M290X, R9 M295X, R9 M370X, R9 M380, R9 M390, R9 M395, R9 M395X]}
  - {vendor: amd, generation: Polaris, cards: [
      RX 460, RX 470, RX 480, RX 550, RX 560, RX 570, RX 580, RX 590, Pro 450, Pro 455, Pro 460,
      Pro 555, Pro 555X, Pro 560, Pro 560X, Pro 570, Pro 570X, Pro 575, Pro 575X, Pro 580, Pro 580X,
      Pro WX 4100, Pro WX 5100, Pro WX 7100]}
  - {vendor: amd, generation: Vega, cards: [
      RX Vega 56, RX Vega 64, Vega Frontier, Radeon VII, Pro Vega 16, Pro Vega 20, Pro Vega 48,
      Pro Vega 56, Pro Vega 64, Pro Vega 64X, Pro Vega II, Pro Vega II Duo, Pro WX 8200,
      Pro WX 9100]}
  - {vendor: amd, generation: RDNA, cards: [
      RX 5300, RX 5500, RX 5500 XT, RX 5600, RX 5600 XT, RX 5700, RX 5700 XT, Pro 5300, Pro 5300M,
      Pro 5500M, Pro 5500 XT, Pro 5600M, Pro 5700, Pro 5700 XT, Pro W5500, Pro W5500X, Pro W5700,
      Pro W5700X]}
  - {vendor: amd, generation: RDNA 2, cards: [
      RX 6600, RX 6600 XT, RX 6650 XT, RX 6800, RX 6800 XT, RX 6900 XT, RX 6950 XT, Pro W6600,
      Pro W6600X, Pro W6800, Pro W6800X, Pro W6800X Duo, Pro W6900X]}
  - {vendor: amd, generation: RDNA 2, not_in_macs: [
      RX 6400, RX 6500 XT, RX 6700, RX 6700 XT, RX 6750 XT]}
  - {vendor: amd, generation: RDNA 3, not_in_macs: [
      RX 7600, RX 7600 XT, RX 7700 XT, RX 7800 XT, RX 7900 GRE, RX 7900 XT, RX 7900 XTX]}
  - {vendor: amd, generation: RDNA 4, not_in_macs: [RX 9060 XT, RX 9070, RX 9070 XT]}

  - {vendor: apple, generation: Apple Silicon, cards: [
      M1, M1 Pro, M1 Max, M1 Ultra, M2, M2 Pro, M2 Max, M2 Ultra, M3, M3 Pro, M3 Max, M3 Ultra,
      M4, M4 Pro, M4 Max, M5]}
  - {vendor: intel, generation: integrated, cards: [
      HD 4000, HD 5000, HD 515, HD 530, HD 615, HD 630, HD 6000, UHD 617, UHD 630, Iris, Iris Pro,
      Iris Plus, Iris Plus 640, Iris Plus 645, Iris Plus 650, Iris Plus 655]}
