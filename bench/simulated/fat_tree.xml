<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 512 nodes of 8 cores. A leaf switch has 32 nodes below it and 16 links above. -->
<platform version="4.1">
  <cluster id="fat_tree" prefix="node" suffix="" radical="0-511" core="8" speed="1Gf"
           topology="FAT_TREE" topo_parameters="2;32,16;1,16;1,1"
           bw="100Gbps" lat="0.5us" sharing_policy="SPLITDUPLEX"
           loopback_bw="10GBps" loopback_lat="0.2us"/>
</platform>
